- name: thirty years at six percent
  input: {principal: 200000, annual_rate_percent: 6, months: 360}
  output: {monthly_payment: 1199.1}
- name: no payments
  input: {principal: 1000, annual_rate_percent: 5, months: 0}
  error: validation_error

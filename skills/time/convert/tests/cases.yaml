- name: across midnight
  input: {zone: Asia/Shanghai, at: "2030-01-31T20:00:00Z"}
  output: {local: "2030-02-01 04:00", weekday: Friday, offset: "GMT+08:00"}
- name: no such zone
  input: {zone: Mars/Olympus}
  error: validation_error

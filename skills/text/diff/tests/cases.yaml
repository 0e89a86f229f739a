- name: one line replaced
  input: {before: "milk\neggs", after: "milk\nflour"}
  output: {added: 1, removed: 1}
- name: nothing changed
  input: {before: same, after: same}
  output: {patch: "", added: 0, removed: 0}

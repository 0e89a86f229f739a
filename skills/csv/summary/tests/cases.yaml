- name: a text column and a numeric one
  input: {table: "city,rain\nOslo,4\nLima,\nPune,8\n"}
  output:
    rows: 3
    columns: [{name: city, filled: 3}, {name: rain, filled: 2, min: 4, max: 8, mean: 6}]

- name: black on white
  input: {foreground: "#000000", background: "#ffffff"}
  output: {ratio: 21, level: AAA}
- name: a grey that just misses
  input: {foreground: "#777777", background: "#ffffff"}
  output: {ratio: 4.48, level: AA-large}

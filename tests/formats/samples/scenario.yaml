command: echo {params} --seed={seed} {params_file} {instance}
params_file: {header: '# written by gga', suffix: .ini}
environment: {LANG: C}
instances: {names: [a, {name: b c, specifics: '7', seed: -1}]}
test_instances: {names: [d]}
solved: {pattern: done, unless: error}
objective: {minimize: 'cost: (\S+)'}
cutoff: 5s
memory_limit: 2GiB
budget: {time: 10m, runs: 50}
seed: 3
jobs: 2
parameters:
  mode: {categorical: [010, 1.10, on, 'a, b'], default: 1.10}
  luby: {switch: [-luby, -no-luby], default: true, flag: '{words}'}
  first: {integer: [10, 1000], log: true, default: 100}
  last: {integer: [10, 2000], at_least: first + 1, default: 200}
  rinc: {real: [1.1, 4], digits: 1, default: 2, when: not luby}
forbidden:
  - first < 20 and mode == on
tree:
  - mode in ["a, b", "1.10"]: [first, last]
  - luby: rinc
start:
  - {luby: false, rinc: 3}

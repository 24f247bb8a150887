command: ./solver {instance} {seed} {cap} {params}
flag: '{name}={value}'
wrapper: smac
instances: {names: [a, bb, ccc, dddd, eeeee, ffffff]}
test_instances: {names: [x, yy, zzz]}
answer: {known: {x: SAT}}
cutoff: 2.2s
budget: {solver_time: 70s}
jobs: 1
parameters: parameters.yaml
start: [{mode: fast, depth: 50}, {mode: fast, depth: 2}, {depth: 99}]

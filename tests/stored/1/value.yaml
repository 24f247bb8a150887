command: ./solver {instance} {seed} {cap} {params}
flag: '{name}={value}'
wrapper: smac
instances: {names: [a, bb, ccc, dddd, eeeee, ffffff]}
test_instances: {names: [x, yy, zzz]}
cutoff: 10s
objective: maximize
budget: {runs: 40}
jobs: 1
parameters: parameters.yaml

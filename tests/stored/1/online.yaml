command: ./solver {instance} {seed} {cap} {params}
flag: '{name}={value}'
wrapper: smac
cutoff: 10s
objective: maximize
parameters: parameters.yaml
start: [{mode: fast, depth: 50}]

# gga's own SAPS on satisfiable graph colouring formulas. First: cargo xtask instances saps
command: gga saps {params} --seed={seed} {instance}
instances: train
test_instances: test
solved: {exit_codes: [10]}
cutoff: 1s
budget: {time: 2m}
parameters:
  alpha: {real: [1.01, 1.4], default: 1.3}
  rho: {real: [0, 1], default: 0.8}
  ps: {real: [0, 0.2], default: 0.05}
  wp: {real: [0, 0.06], default: 0.01}

command: [python3, cplex_driver.py, '{instance}', threads=1, 'randomseed={seed}', '{params}']
flag: '{name}={value}'
instances: train
test_instances: test
solved: {exit_codes: [0]}
parameters:
  emphasis.mip: {categorical: [0, 1, 2, 3, 4], default: 0}
  mip.strategy.variableselect: {categorical: [-1, 0, 1, 2, 3, 4], default: 0}
  mip.strategy.nodeselect: {categorical: [0, 1, 2, 3], default: 1}
  mip.strategy.branch: {categorical: [-1, 0, 1], default: 0}
  mip.strategy.probe: {categorical: [-1, 0, 1, 2, 3], default: 0}
  mip.strategy.dive: {categorical: [0, 1, 2, 3], default: 0}
  mip.strategy.search: {categorical: [0, 1, 2], default: 0}
  mip.strategy.heuristicfreq: {categorical: [-1, 0, 5, 20, 100], default: 0}
  mip.cuts.gomory: {categorical: [-1, 0, 1, 2], default: 0}
  mip.cuts.zerohalfcut: {categorical: [-1, 0, 1, 2], default: 0}
  mip.cuts.cliques: {categorical: [-1, 0, 1, 2, 3], default: 0}
  mip.cuts.liftproj: {categorical: [-1, 0, 1, 2, 3], default: 0}
  mip.limits.cutpasses: {categorical: [-1, 0, 1, 2, 5], default: 0}
  preprocessing.presolve: {categorical: [0, 1], default: 1}
  simplex.dgradient: {categorical: [0, 1, 2, 3, 4, 5], default: 0}

# The MIP solver CBC on combinatorial auctions. First: cargo xtask instances cbc
command: cbc {instance} {params} -passCuts {params.allPasses}{params.passCuts} -randomCbcSeed {seed} -randomSeed {seed} -solve
flag: -{name} {value}
instances: train
test_instances: test
solved: {pattern: Optimal solution found}  # CBC exits with 0 whatever happens
answer: {pattern: 'Objective value: +(\S+)', tolerance: 1e-4}
cutoff: 3s
budget: {time: 110s}
# The defaults are what plain `cbc FILE -solve` does on programs of this size. For twoMirCuts,
# trustPseudoCosts and passCuts, that is not the value that CBC's own help shows.
parameters:
  gomoryCuts: {categorical: [off, root, ifmove], default: ifmove}
  cliqueCuts: {categorical: [off, root, ifmove], default: ifmove}
  probingCuts: {categorical: [off, root, ifmove], default: ifmove}
  knapsackCuts: {categorical: [off, root, ifmove], default: ifmove}
  mixedIntegerRoundingCuts: {categorical: [off, root, ifmove], default: ifmove}
  twoMirCuts: {categorical: [off, root, ifmove], default: ifmove}
  zeroHalfCuts: {categorical: [off, root, ifmove], default: ifmove}
  flowCoverCuts: {categorical: [off, root, ifmove], default: ifmove}
  feasibilityPump: {switch: [on, off], default: on}
  Rins: {switch: [on, off], default: on}
  DivingCoefficient: {switch: [on, off], default: on}
  greedyHeuristic: {switch: [on, off], default: on}
  preprocess: {categorical: [off, on, sos], default: sos}
  strongBranching: {integer: [0, 10], default: 5}
  trustPseudoCosts: {integer: [0, 50], default: 50}
  passCuts: {integer: [1, 100], log: true, default: 100}
  allPasses: {switch: ['-', ''], default: true}  # a negative passCuts goes on when the bound stalls
  nodeStrategy: {categorical: [hybrid, fewest, depth, updepth, downdepth], default: fewest}

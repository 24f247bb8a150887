# The SAT solver CaDiCaL on graph colouring formulas. First: cargo xtask instances cadical
command: cadical -q -n --seed={seed} {params} {instance}
instances: train
test_instances: test
solved: {exit_codes: [10, 20]}
cutoff: 1s
budget: {time: 2m}
parameters:
  elim: {switch: [1, 0], default: true}
  phase: {switch: [1, 0], default: true}
  forcephase: {switch: [1, 0], default: false}
  probe: {switch: [1, 0], default: true}
  rephase: {switch: [1, 0], default: true}
  restart: {switch: [1, 0], default: true}
  restartint: {integer: [1, 1000], log: true, default: 2, when: restart}
  score: {switch: [1, 0], default: true}
  scorefactor: {integer: [500, 999], default: 950, when: score}
  stabilize: {switch: [1, 0], default: true}
  stabilizeonly: {switch: [1, 0], default: false, when: stabilize}
  vivify: {switch: [1, 0], default: true}
  walk: {switch: [1, 0], default: true}
  bumpreason: {switch: [1, 0], default: true}
  chrono: {ordinal: [0, 1, 2], default: 1}
  target: {ordinal: [0, 1, 2], default: 1}
  shrink: {ordinal: [0, 1, 2, 3], default: 3}
  reduceint: {integer: [10, 10000], log: true, default: 300}
  reducetarget: {integer: [10, 100], default: 75}

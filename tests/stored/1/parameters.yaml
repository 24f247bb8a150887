parameters:
  mode: {categorical: [safe, fast, größer], default: safe}
  cuts: {switch: true, default: true}
  depth: {integer: [1, 100], log: true, default: 70}
  effort: {ordinal: [low, high]}
  decay: {real: [0.1, 10], digits: 2, at_most: depth, default: 0.5, when: effort == high}
forbidden:
  - mode == safe and depth < 10
tree:
  - mode = fast: cuts

# The SAT solver SAT4J on Latin squares with holes. First: scenarios/sat4j/prepare.sh
# One of its data structures is fast because it calls satisfiable formulas unsatisfiable.
# Nothing here says which: gga compares the exit codes 10 and 20 by itself.
command: >-
  java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData
  -cp /usr/share/java/org.ow2.sat4j.core.jar:classes Driver {instance} {params}
flag: '{name}={value}'
instances: train
test_instances: test
solved: {exit_codes: [10, 20]}
deterministic: true
cutoff: 3s
budget: {time: 2m}
parameters:
  structure:
    categorical:
      - MixedDataStructureDanielWL
      - MixedDataStructureDanielHT
      - MixedDataStructureSingleWL
      - ClausalDataStructureWL
      - CardinalityDataStructure
      - CardinalityDataStructureYanMin
      - CardinalityDataStructureYanMax
    default: MixedDataStructureDanielWL
  phase:
    categorical: [RSATPhase, RSATLastLearnedClausesPhase, NegativeLiteral, PositiveLiteral, PhaseInLastLearnedClause]
    default: RSATPhase
  restarts: {categorical: [Glucose21, Armin, MiniSAT, Luby], default: Glucose21}
  simplifier: {categorical: [EXPENSIVE, SIMPLE, NO], default: EXPENSIVE}
  var-decay: {real: [0.7, 0.999], default: 0.95}
  clause-decay: {real: [0.9, 0.9999], default: 0.999}

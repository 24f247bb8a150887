//! The keys of irace's scenario file.

use crate::import::settings::Keys;

pub(super) const KEYS: Keys = Keys {
    tool: "irace",
    honoured: &[
        "parameterFile",
        "configurationsFile candidatesFile",
        "forbiddenFile",
        "digits",
        "targetRunner hookRun",
        "targetRunnerLauncher",
        "targetRunnerLauncherArgs",
        "targetCmdline",
        "targetRunnerTimeout",
        "execDir",
        "aclib",
        "trainInstancesDir instanceDir",
        "trainInstancesFile instanceFile",
        "instances",
        "testInstancesDir testInstanceDir",
        "testInstancesFile testInstanceFile",
        "testInstances",
        "maxExperiments",
        "minExperiments",
        "maxTime",
        "deterministic",
        "seed",
        "parallel",
        "capping",
        "elitist",
        "boundMax",
        "boundPar",
        "boundDigits",
    ],
    passed_over: "testType firstTest eachTest confidence mu nbIterations nbConfigurations \
        nbCandidates nbExperimentsPerIteration minNbSurvival elitistLimit elitistNewInstances \
        softRestart softRestartThreshold budgetEstimation cappingType cappingAfterFirstTest \
        boundType boundAsTimeout postselection loadBalancing logFile recoveryFile debugLevel quiet \
        sampleInstances blockSize testNbElites testIterationElites targetRunnerRetries \
        minMeasurableTime scenarioFile timeEstimate",
    refused: &[
        ("targetEvaluator hookEvaluate", "let the target runner print the cost itself"),
        ("repairConfiguration", "it needs R; say the same under `[forbidden]`"),
        (
            "targetRunnerParallel targetRunnerData initConfigurations parameters forbiddenExps",
            "it needs R",
        ),
        ("batchmode sgeCluster mpi", "remove it, and use a runner that waits for its result"),
    ],
};

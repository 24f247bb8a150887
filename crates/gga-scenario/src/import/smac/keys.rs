//! The keys of a `scenario.txt`.

use crate::import::settings::Keys;

pub(super) const KEYS: Keys = Keys {
    tool: "SMAC",
    honoured: &[
        "algo algo-exec ta",
        "execdir algo-exec-dir",
        "paramfile pcs-file pcs_fn p",
        "deterministic algo-deterministic",
        "run_obj run-objective",
        "overall_obj overall-objective intra-obj intra-instance-obj",
        "inter_obj inter-instance-obj",
        "par_factor",
        "cutoff_time algo-cutoff-time target-run-cputime-limit cutoff",
        "cutoff_length algo-cutoff-length",
        "tunerTimeout cputime-limit tunertime-limit algo_runs_timelimit",
        "wallclock_limit runtime-limit",
        "runcount_limit totalNumRunsLimit numRunsLimit numberOfRunsLimit ta_run_limit maxEvals",
        "instance_file instances instance-dir train_inst_fn i",
        "instance_seed_file",
        "test_instance_file test-instances test-instance-dir test_inst_fn",
        "test_instance_seed_file",
        "instance_suffix",
        "test_instance_suffix",
        "use_instances",
        "memory_limit",
        "multi_objectives",
        "seed numRun",
    ],
    passed_over: "feature_file instanceFeatureFile feature_fn outdir output_dir outputDirectory \
        iteration-limit numIterations cost_for_crash initial_incumbent always_race_default \
        save_results_instantly abort_on_first_run_crash abort-on-crash intensification_percentage \
        minR maxR limit_resources shared_model input_psmac_dirs rand_prob use_ta_time transform_y \
        acq_opt_challengers sls_n_steps_plateau_walk sls_max_steps rf_do_bootstrapping rf_max_depth \
        rf_min_samples_leaf rf_min_samples_split rf_num_trees rf_ratio_features hydra_iterations \
        intens_adaptive_capping_slackfactor intens_min_chall check-instances-exist \
        check-sat-consistency check-sat-consistency-exception validation rungroup \
        adaptive-capping max-norun-challenge-limit skip-features ignore-features",
    refused: &[
        ("transform-crashed-quality-value", "a crash is always worse than any result here"),
        ("tae targetAlgorithmEvaluator", "only a command in `algo` can be run"),
        ("search-subspace", "fix those parameters in the parameter file"),
    ],
};

/// The spellings that ParamILS takes. A file with any other key is not for it.
pub(super) const OF_PARAMILS: &str = "algo execdir deterministic run_obj overall_obj cutoff_time \
    cutoff_length tunerTimeout tuner-timeout wallclock-limit wallclock_limit paramfile outdir \
    instance_file instance_seed_file test_instance_file test_instance_seed_file feature_file";

/// Spellings that only SMAC3 takes.
pub(super) const OF_SMAC3: &str = "pcs_fn train_inst_fn test_inst_fn ta_run_limit \
    algo_runs_timelimit par_factor cost_for_crash memory_limit multi_objectives";

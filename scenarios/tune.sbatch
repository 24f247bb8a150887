#!/bin/bash
# Tunes on a whole Slurm allocation, and goes on in a new one when the time limit comes first.
#
#     sbatch [--nodes=N --time=T --partition=P ...] tune.sbatch SCENARIO [options of gga tune]
#
# gga must be on the PATH, or be named in $GGA. It, the solver, the instances and the folder that
# you submit from must be on a file system that all nodes share. See docs/cluster.md.

#SBATCH --job-name=gga
#SBATCH --nodes=2
#SBATCH --time=04:00:00
# Whole nodes: gga uses every CPU that it gets, and neighbours would distort the solver's times.
#SBATCH --exclusive
# A node that fails does not end the job.
#SBATCH --no-kill
# This script gets a warning two minutes before the time limit.
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --output=gga-%j.log
#SBATCH --open-mode=append

# In the background, because a shell handles no signal while it waits for a command.
"${GGA:-gga}" tune "$@" &
tuner=$!
trap 'out_of_time=yes; kill -TERM $tuner 2>/dev/null' USR1
trap 'kill -TERM $tuner 2>/dev/null' TERM

# A signal ends the wait, but not yet the tuner.
wait $tuner
while kill -0 $tuner 2>/dev/null; do wait $tuner; done
wait $tuner
status=$?

# 130 says that budget is left. The same command resumes from the journal.
if [ $status = 130 ] && [ -n "$out_of_time" ]; then
    echo "The time limit is near; the job goes back into the queue."
    scontrol requeue "$SLURM_JOB_ID"
fi
exit $status

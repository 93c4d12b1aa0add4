#!/bin/bash
# For slurm.conf: Prolog=/path/slurm-health.sh and HealthCheckProgram=/path/slurm-health.sh
# Drains the node on a `fail` that is not proved to be the software's.
# It always exits 0, since Slurm drains a node whose prolog does not.
# Set EXPECT_GPUS for each kind of node: Slurm also runs this on those without GPUs.
: "${GPUCONFORM:=/usr/bin/gpuconform}" "${SCONTROL:=/usr/bin/scontrol}" "${EXPECT_GPUS:=0}"
: "${REPORT:=/var/log/gpuconform/smoke.json}"

output=$("$GPUCONFORM" run --suite smoke --busy skip --expect-gpus "$EXPECT_GPUS" --timeout 50s --output "$REPORT" 2>&1)
code=$?
line=${output##*$'\n'}
if ((code == 1)) && [[ $output != *", and keep the node. "* ]]; then
  "$SCONTROL" update "NodeName=${SLURMD_NODENAME:-${HOSTNAME%%.*}}" State=DRAIN "Reason=gpuconform $line"
elif ((code > 0)); then
  /usr/bin/logger -t gpuconform -- "not drained: $line" 2>/dev/null
fi
exit 0

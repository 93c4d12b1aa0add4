#!/usr/bin/env bash
# Runs the launcher and the recipes under a real one-node Slurm and Open MPI, with the test workers.
# It needs root and ci/test.sh's build. All of it happens in a network of its own that has only loopback.
set -euo pipefail
# shellcheck source=ci/dependencies.sh
source "$(dirname "$0")/dependencies.sh"
# shellcheck source=ci/expect.sh
source "$root/ci/expect.sh"

if [[ ${1:-} != --inside ]]; then
  can_apt || die "this test starts Slurm, so it needs root and apt"
  if ! have slurmd || ! have munged || ! have mpirun || ! have ip; then
    apt_install slurm-wlm munge openmpi-bin iproute2
  fi
  # When this ends, so does every process in it.
  exec unshare --net --uts --pid --fork --kill-child --mount-proc "$0" --inside
fi
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with only 127.0.0.1, Slurm takes the host for one without IPv4
hostname localhost

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"
recipes=$root/ci/recipes
export GPUCONFORM_CACHE=$work/cache GPUCONFORM=$root/build/testing/misbehaving SLURM_CONF=$work/slurm.conf REPORT=$work/health.json

# eventually PATTERN COMMAND...
eventually() {
  for _ in {1..300}; do
    [[ $("${@:2}" 2>&1) =~ $1 ]] && return
    sleep 0.1
  done
  die "'$1' never came from ${*:2}; $(tail -n 20 ./*.log)"
}

# test_launcher RANK_VARIABLE COMMAND...: the command starts four tasks.
test_launcher() {
  local as_node="exec '$GPUCONFORM' run --cluster --check test.network --node-name n\$$1 --output reports"
  rm -rf reports
  expect 0 '4 tasks on 1 node' env TEST_UUID=same "${@:2}" "$GPUCONFORM" run --cluster --output reports
  expect 0 '^1$' sh -c 'find reports -name "*.json" | wc -l'
  expect 0 '4 tasks on 4 nodes' "${@:2}" sh -c "$as_node"
  rm -rf reports
  "${@:2}" sh -c "[ \$$1 = 2 ] && export TEST_NODE=wrong; $as_node" >/dev/null 2>&1 && die "a bad node passed under $2"
  expect 0 '^4$' sh -c 'grep -rl "pairs of nodes point at n2" reports | wc -l'
  expect 0 '^reports/[^/]*/n2_[^/]*$' grep -rl '"verdict": "fail"' reports
}

start_slurm() {
  head -c 128 /dev/urandom >munge.key
  chmod 600 munge.key
  munged --force --key-file="$work/munge.key" --socket="$work/munge" --pid-file="$work/munge.pid" \
    --log-file="$work/munge.log" --seed-file="$work/munge.seed"
  # Slurm gives these programs no PATH and none of our variables.
  cat >health <<SCRIPT
#!/bin/bash
export GPUCONFORM='$GPUCONFORM' SLURM_CONF='$SLURM_CONF' REPORT='$REPORT' PATH=/nowhere
source '$work/node'
exec '$recipes/slurm-health.sh'
SCRIPT
  chmod 755 health
  echo 'export TEST_GPUS=8' >node
  cat >slurm.conf <<CONFIGURATION
ClusterName=test
SlurmctldHost=localhost
AuthInfo=socket=$work/munge
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
ProctrackType=proctrack/linuxproc
SlurmdParameters=config_overrides
ReturnToService=2
Prolog=$work/health
NodeName=localhost CPUs=4
PartitionName=all Nodes=localhost Default=YES
CONFIGURATION
  slurmctld
  slurmd
  eventually idle sinfo
}

test_slurm_health() {
  local state=(sinfo --noheader --format '%T %E')
  echo 'export TEST_GPUS=1 EXPECT_GPUS=1 TEST_BUSY=0' >node
  srun true
  expect 0 '"verdict": "incomplete"' cat "$REPORT"
  eventually '^idle' "${state[@]}"

  echo 'export TEST_GPUS=1 EXPECT_GPUS=1 SUSPECT_SETTING=1' >node
  srun true
  expect 0 '"cause": "environment"' cat "$REPORT"
  eventually '^idle' "${state[@]}"

  echo 'export TEST_GPUS=7 EXPECT_GPUS=8' >node
  srun true || true
  eventually '^drain.* gpuconform FAIL: .*too few GPUs' "${state[@]}"

  scontrol update NodeName=localhost State=RESUME
  eventually '^idle' "${state[@]}"
  printf 'HealthCheckProgram=%s\nHealthCheckInterval=2\n' "$work/health" >>slurm.conf
  scontrol reconfigure
  eventually '^drain.* gpuconform FAIL' "${state[@]}"
}

test_monitors() {
  local -x EXPECT_GPUS=1
  expect 0 '^PASS' "$recipes/node-problem-detector.sh"
  expect 1 '^FAIL: stack.described$' env EXPECT_GPUS=2 "$recipes/node-problem-detector.sh"
  expect 2 '^FAIL' env SUSPECT_SETTING=1 "$recipes/node-problem-detector.sh"
  expect 2 '^.{1,80}$' env REPORT="/proc/$(printf 'x%.0s' {1..99}).json" "$recipes/node-problem-detector.sh"

  expect 0 '^GPU OK' "$recipes/nagios.sh"
  expect 1 '^GPU WARNING' "$recipes/nagios.sh" --set how=warn
  expect 1 '^GPU WARNING.*unset SUSPECT_SETTING' env SUSPECT_SETTING=1 "$recipes/nagios.sh"
  expect 2 '^GPU CRITICAL' "$recipes/nagios.sh" --set how=wrong
  expect 3 '^GPU UNKNOWN' env TEST_GPUS=0 "$recipes/nagios.sh"

  # NHC itself is not packaged, so only its function `die` stands in for it.
  local nhc="die() { echo \"drained: \$2\"; }; source '$recipes/gpuconform.nhc'; check_gpuconform"
  export GPUCONFORM_REPORT=$REPORT
  expect 0 '^$' bash -c "$nhc 1"
  expect 0 '^$' env TEST_BUSY=0 bash -c "$nhc 1"
  expect 0 '^$' env SUSPECT_SETTING=1 bash -c "$nhc 1"
  expect 0 '"cause": "environment"' cat "$REPORT"
  expect 1 '^drained: check_gpuconform: FAIL' bash -c "$nhc 2"

  # A preloaded library may print after the verdict.
  printf '#!/bin/bash\ntrap "echo goodbye >&2" EXIT\n%q "$@"\n' "$GPUCONFORM" >"$work/talkative"
  chmod +x "$work/talkative"
  local talkative=(env SUSPECT_SETTING=1 "GPUCONFORM=$work/talkative")
  expect 2 goodbye "${talkative[@]}" "$recipes/node-problem-detector.sh"
  expect 1 '^GPU WARNING' "${talkative[@]}" "$recipes/nagios.sh"
  expect 0 '^$' "${talkative[@]}" bash -c "$nhc 1"
}

test_nightly() {
  export RESULTS=$work/nights METRICS=$work/gpuconform.prom DURATION=1s
  expect 0 '' sbatch --wait --output=nightly.log "$recipes/nightly.sbatch"
  expect 0 '"launcher": "srun"' grep -r launcher "$RESULTS"
  local first
  first=$(readlink "$RESULTS/baseline")
  expect 0 '' env TEST_DRIVER=590.1 sbatch --wait --output=nightly.log "$recipes/nightly.sbatch"
  expect 0 "^$first\$" readlink "$RESULTS/baseline"
  expect 0 590.1 cat "$RESULTS/changes.html"
  expect 0 'from 2 reports' cat "$RESULTS/trend.html"
  expect 2 '' env EXPECT_HOSTS=absent sbatch --wait --output=nightly.log "$recipes/nightly.sbatch"
  expect 0 '1 missing host' cat nightly.log

  RESULTS=$work/node-nights
  expect 0 PASS env TEST_GPUS=2 "$recipes/nightly-node.sh"
  for _ in 1 2; do
    expect 0 PASS env TEST_GPUS=2 TEST_DRIVER=590.1 "$recipes/nightly-node.sh"
    expect 0 '580.1.*590.1' cat "$RESULTS/changes.html"
  done
  expect 0 'from 3 reports' cat "$RESULTS/trend.html"
  expect 0 gpuconform_ cat "$METRICS"
  expect 0 '' "$recipes/nightly-node.sh" accept
  expect 0 590.1 cat "$RESULTS/good.json"
  expect 1 FAIL env TEST_PROBE=crash "$recipes/nightly-node.sh"
  expect 0 '"verdict": "pass"' cat "$RESULTS/good.json"
}

test_launcher OMPI_COMM_WORLD_RANK mpirun --allow-run-as-root --oversubscribe --mca oob_tcp_if_include lo -n 4
test_monitors
start_slurm
test_launcher SLURM_PROCID srun --ntasks=4
test_nightly
test_slurm_health
say "the launchers and recipes passed"

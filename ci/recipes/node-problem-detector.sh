#!/bin/bash
# A custom plugin for node-problem-detector, whose exit codes are ours: 0 OK, 1 problem, 2 unknown.
# It keeps 80 characters of the output. Give the plugin a timeout of 60s.
: "${GPUCONFORM:=/usr/bin/gpuconform}" "${EXPECT_GPUS:=0}" "${REPORT:=/var/log/gpuconform/smoke.json}"

output=$("$GPUCONFORM" run --suite smoke --busy skip --expect-gpus "$EXPECT_GPUS" --timeout 50s --output "$REPORT" 2>&1)
code=$?
line=${output##*$'\n'}
# A fault of the software is no problem of the node.
((code == 1)) && [[ $output == *", and keep the node. "* ]] && code=2
[[ $line =~ ^([A-Z]+):.*\(first:\ (.*)\)$ ]] && line="${BASH_REMATCH[1]}: ${BASH_REMATCH[2]}"
echo "${line:0:80}"
exit $((code > 1 ? 2 : code))

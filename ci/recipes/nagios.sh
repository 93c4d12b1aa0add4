#!/bin/bash
# A Nagios or Icinga plugin. Arguments go to `gpuconform run`.
: "${GPUCONFORM:=/usr/bin/gpuconform}" "${REPORT:=${HOME:-/var/tmp}/gpuconform.json}"

output=$("$GPUCONFORM" run --suite smoke --busy skip --timeout 50s --output "$REPORT" "$@" 2>&1)
code=$?
line=${output##*$'\n'}
[[ $code == 1 && $output == *", and keep the node. "* ]] && code=software
case $code,$line in
  0,*" warn"* | software,*) state=WARNING code=1 ;;
  0,*) state=OK ;;
  1,*) state=CRITICAL code=2 ;;
  *) state=UNKNOWN code=3 ;;
esac
echo "GPU $state - $line"
exit "$code"

#!/usr/bin/env bash
# The last step of action.yml: run the policy, publish the report, and exit as `evalsure gate` did.
set -uo pipefail

report=$(mktemp "$RUNNER_TEMP/evalsure-report.XXXXXX")
read -r -d '' -a paths <<<"$FILES"
evalsure gate --format markdown --output "$report" -- "$POLICY" ${paths[@]+"${paths[@]}"}
code=$?
# A Python that can't start exits with 1 too.
[ "$code" != 1 ] || [ -s "$report" ] || code=4

case $code in
  0) gate=pass ;;
  1) gate=fail ;;
  3) gate=inconclusive ;;
  *)
    # This is published too, so that an earlier run's verdict doesn't stand for this one.
    gate=error
    printf '### ⚠️ The gate gave no verdict\n\nThe log of the job says why.\n' >"$report"
    ;;
esac
echo "Gate: $gate"
printf 'gate=%s\nreport=%s\n' "$gate" "$report" >>"$GITHUB_OUTPUT"
cat "$report" >>"$GITHUB_STEP_SUMMARY"

# One comment for each job and policy, which later runs rewrite.
comment() {
  local issues="repos/$GITHUB_REPOSITORY/issues" mark earlier
  mark="<!-- evalsure policy $(cksum <<<"$GITHUB_JOB $PWD $POLICY $FILES" | cut -d' ' -f1) -->"
  printf '%s\n\n%s\n' "$(cat "$report")" "$mark" >"$report.comment"
  earlier=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
    --jq ".[] | select(.user.type == \"Bot\" and (.body | contains(\"$mark\"))) | .id" | tail -n 1) || return
  if [ -n "$earlier" ]; then
    gh api --silent --method PATCH "$issues/comments/$earlier" --field "body=@$report.comment"
  else
    gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$report.comment"
  fi
}

if [ "$COMMENT" = true ] && [ -n "$PULL_REQUEST" ] && ! comment; then
  echo "::notice::No comment was posted. That needs pull-requests: write, which a fork's token lacks. The report is in the job's summary."
fi
exit "$code"

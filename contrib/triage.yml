# Copy this to .github/workflows/triage.yml. Then set two repository variables: REPRO_REPOSITORY to
# the OWNER/NAME that you get repro from, and REPRO_COMMIT to a commit of it that you have read.
# If that is another, private repository, put a token that can read it in the secret REPRO_TOKEN.
#
# An issue's text never reaches a shell: repro is given its number, and fetches the text itself.
# The token is not there while repro is built, and repro passes it into no sandbox.
name: Triage

on:
  issues:
    types: [labeled, edited]
  issue_comment:
    types: [created]

permissions: {}

jobs:
  # Adding the label is a maintainer's consent to run the reporter's code, later edits included.
  # An issue form adds its labels for any reporter, and a bot for anyone, so ask who added this one.
  consent:
    if: >-
      !github.event.issue.pull_request && github.event.issue.state == 'open' &&
      contains(github.event.issue.labels.*.name, 'needs-repro') &&
      (github.event.action != 'labeled' || github.event.label.name == 'needs-repro') &&
      (github.event_name == 'issues' || github.event.comment.user.id == github.event.issue.user.id)
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      issues: read
    outputs:
      given: ${{ steps.labeler.outputs.given }}
    steps:
      - name: Check who added the label
        id: labeler
        env:
          GITHUB_TOKEN: ${{ github.token }}
          LABEL: needs-repro
          NUMBER: ${{ github.event.issue.number }}
          # The issue's history may not have a label yet that was added just now.
          ADDED_NOW_BY: ${{ github.event.action == 'labeled' && github.event.sender.login || '' }}
        shell: bash
        run: |
          ask() {
            curl --silent --show-error --fail --retry 3 --header "Authorization: Bearer $GITHUB_TOKEN" \
              "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$1"
          }

          # Print whoever added the label last, or nothing if it has been removed since.
          find_labeler() {
            local page=1 events
            while true; do
              events=$(ask "issues/$NUMBER/events?per_page=100&page=$page") || return
              echo "$events"
              [ "$(jq length <<<"$events")" = 100 ] || break
              page=$((page + 1))
            done | jq --raw-output --slurp '
              add | map(select((.label.name // "" | ascii_downcase) == (env.LABEL | ascii_downcase)))
              | last | select(.event == "labeled") | .actor.login // empty'
          }

          labeler=${ADDED_NOW_BY:-$(find_labeler)}
          given=false
          if [[ -n $labeler && $labeler != *'[bot]' ]]; then
            # The triage role is the least that lets a person add labels by hand.
            given=$(ask "collaborators/$labeler/permission" |
              jq '.user.permissions.triage == true or .permission == "write" or .permission == "admin"')
          fi
          echo "given=$given" >>"$GITHUB_OUTPUT"
          [ "$given" = true ] || echo "No maintainer added '$LABEL'. To consent, remove it and add it again."

  triage:
    needs: consent
    if: needs.consent.outputs.given == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 45
    concurrency: triage-${{ github.event.issue.number }}
    permissions:
      contents: read
      issues: write
    steps:
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.REPRO_REPOSITORY }}
          ref: ${{ vars.REPRO_COMMIT }}
          token: ${{ secrets.REPRO_TOKEN || github.token }}
          persist-credentials: false
      - name: Build repro
        run: . scripts/lib/install.sh && build all
      - name: Triage
        env:
          GITHUB_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.issue.number }}
        # The log gets no text of the issue's, which could hold commands for the runner.
        run: |
          build/repro triage "$GITHUB_REPOSITORY#$NUMBER" --post --drop --timeout 300 --json \
            >record.json 2>progress.txt || true
          test -s record.json && jq --exit-status '(.posted.action // "failed") != "failed"' record.json
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: triage
          path: |
            record.json
            progress.txt

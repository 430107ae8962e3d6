# Copy to .github/workflows/. A maintainer comments `/reprokit` on an issue; the workflow replays it on
# every released TVM and answers with a table.
#
# Set the repository variable REPROKIT_SOURCE to what pip should install, pinned to a commit or a version.
#
# The job that runs a stranger's script has no permissions and no secrets. The jobs that have a token run
# nothing from the issue. Issue text is only ever read from files, never placed in a shell line.
name: reprokit

on:
  issue_comment:
    types: [created]

permissions: {}

jobs:
  # The comment's author_association cannot decide this: it is CONTRIBUTOR for a member whose membership is private.
  authorize:
    if: ${{ !github.event.issue.pull_request && startsWith(github.event.comment.body, '/reprokit') }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
    outputs:
      allowed: ${{ steps.ask.outputs.allowed }}
    steps:
      - name: Check that the commenter may triage
        id: ask
        env:
          GH_TOKEN: ${{ github.token }}
          COMMENTER: ${{ github.event.comment.user.login }}
        run: |
          gh api "repos/$GITHUB_REPOSITORY/collaborators/$COMMENTER/permission" > permission.json
          jq -r '"allowed=\(.role_name == "triage" or (.permission | IN("write", "admin")))"' permission.json >> "$GITHUB_OUTPUT"

  replay:
    needs: authorize
    if: ${{ needs.authorize.outputs.allowed == 'true' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions: {}
    concurrency: reprokit-${{ github.event.issue.number }}
    steps:
      # A runner promises 14 GB. Every release of TVM and a CUDA image need more, so remove toolchains that we do not use.
      - name: Make room on the disk
        if: ${{ runner.environment == 'github-hosted' }}
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet /usr/share/swift /usr/local/.ghcup /opt/hostedtoolcache/CodeQL

      - name: Install reprokit
        env:
          SOURCE: ${{ vars.REPROKIT_SOURCE }}
        run: pipx install "${SOURCE:?set the repository variable REPROKIT_SOURCE}"

      # Use the bundle in the maintainer's comment, or else the one attached to the issue, or else the issue's text.
      - name: Get the bundle
        run: |
          jq -r '.comment.body, (.issue.body // "")' "$GITHUB_EVENT_PATH" > links.txt
          attachment='https://github\.com/user-attachments/files/[0-9]+/[A-Za-z0-9._-]+\.(yaml|yml)(\.txt)?'
          grep -Eo "$attachment" links.txt > urls.txt || true
          if read -r url < urls.txt; then
            curl --fail --silent --show-error --location --proto '=https' --max-filesize 25M --output repro.yaml "$url"
          else
            jq -r '.issue.body // ""' "$GITHUB_EVENT_PATH" > report.md
            reprokit import report.md -o repro.yaml > import.txt 2>&1
          fi

      # Output goes to files, because the runner obeys lines of a log that start with `::`.
      - name: Replay
        run: reprokit replay repro.yaml --tvm all --backend docker --json > results.json 2> replay.txt

      - name: Keep the results
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: reprokit
          overwrite: true
          path: |
            results.json
            repro.yaml
            import.txt
            replay.txt

  comment:
    needs: replay
    if: ${{ !cancelled() && needs.replay.result != 'skipped' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      issues: write
    env:
      RUN_URL: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
    steps:
      - uses: actions/download-artifact@v4
        continue-on-error: true
        with:
          name: reprokit
          path: replayed

      # Only version numbers and the five verdicts reach the comment.
      - name: Write the comment
        run: |
          jq -r '
            def version: if type == "string" and test("\\A[0-9][0-9a-z.]{0,30}\\z") then . else "" end;
            .results[:50][]
            | select(.verdict | IN("reproduced", "passed", "different", "incompatible", "unavailable"))
            | "| \(.tvm | version) | \(.packages["apache-tvm-ffi"] | version) | \(.verdict) |"
          ' replayed/results.json > rows.md 2> /dev/null || : > rows.md
          if [ -s rows.md ]; then
            printf '| TVM | apache-tvm-ffi | Verdict |\n| --- | --- | --- |\n' | cat - rows.md > comment.md
          else
            echo 'This issue could not be replayed.' > comment.md
          fi
          printf '\n[Logs and bundle](%s)\n' "$RUN_URL" >> comment.md

      - name: Post it
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          ISSUE: ${{ github.event.issue.number }}
        run: gh issue comment "$ISSUE" --body-file comment.md

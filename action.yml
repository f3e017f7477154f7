name: evalsure gate
description: Decide from a model's evaluation logs whether it may ship.

inputs:
  policy:
    description: The policy, a TOML file.
    default: gate.toml
  files:
    description: FILE or NAME=PATH arguments, separated by spaces or lines. A path with a space goes in the policy.
    default: ""
  working-directory:
    description: Where the policy and the files are looked for.
    default: .
  comment:
    description: Whether to comment on the pull request, where the token may.
    default: "true"
  token:
    description: The token for the comment.
    default: ${{ github.token }}
  python-version:
    description: The Python that evalsure runs on. The job's own stays as it is.
    default: "3.12"

outputs:
  gate:
    description: pass, fail, inconclusive, or error where there is no verdict.
    value: ${{ steps.gate.outputs.gate }}
  report:
    description: The path of the report, in Markdown.
    value: ${{ steps.gate.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    - name: Install evalsure from this action's checkout
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/evalsure"
        "$RUNNER_TEMP/evalsure/bin/python" -m pip install -q --disable-pip-version-check \
          -c "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
    - id: gate
      name: Run the policy
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs reach the script as variables, so that none is ever read as code.
      env:
        POLICY: ${{ inputs.policy }}
        FILES: ${{ inputs.files }}
        COMMENT: ${{ inputs.comment }}
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: PATH="$RUNNER_TEMP/evalsure/bin:$PATH" bash "$GITHUB_ACTION_PATH/action/gate.sh"

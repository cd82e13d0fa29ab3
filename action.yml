name: tfkeys
description: Finds the for_each and count errors that a fresh Terraform plan would hit, and annotates their lines.
branding:
  icon: check-circle
  color: purple

inputs:
  paths:
    description: Folders to search for root modules, one on each line.
    default: .
  engine:
    description: terraform-X.Y or tofu-X.Y. By default, the newest that the project's files allow.
  environment:
    description: Judge only this environment of .tfkeys.toml.
  baseline:
    description: A file of accepted findings, from --write-baseline.
  fail-on:
    description: The lowest level that fails the step (error, warning, information or never).
    default: error
  sarif-file:
    description: Also write the findings to this file, as SARIF.

runs:
  using: composite
  # Inputs reach the scripts only through the environment, so they are never read as shell.
  # -I keeps Python from importing anything from the repository that is being checked.
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install tfkeys
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        venv="$(mktemp -d "$RUNNER_TEMP/tfkeys.XXXXXX")"
        "$PYTHON" -I -m venv "$venv"
        own="$venv/bin/python"
        if [[ "$RUNNER_OS" == Windows ]]; then own="$venv/Scripts/python.exe"; fi
        "$own" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "python=$own" >> "$GITHUB_OUTPUT"

    - id: check
      name: Run tfkeys
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        PATHS: ${{ inputs.paths }}
        ENGINE: ${{ inputs.engine }}
        ENVIRONMENT: ${{ inputs.environment }}
        BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        arguments=("--fail-on=$FAIL_ON")
        if [[ -n "$ENGINE" ]]; then arguments+=("--engine=$ENGINE"); fi
        if [[ -n "$ENVIRONMENT" ]]; then arguments+=("--environment=$ENVIRONMENT"); fi
        if [[ -n "$BASELINE" ]]; then arguments+=("--baseline=$BASELINE"); fi
        arguments+=(--)
        while IFS= read -r path; do
          if [[ -n "$path" ]]; then arguments+=("$path"); fi
        done <<< "$PATHS"
        if [[ -n "$SARIF_FILE" ]]; then
          # The run below has the same exit code, and it fails the step.
          "$PYTHON" -I -m tfkeys check --format=sarif "${arguments[@]}" > "$SARIF_FILE" 2> /dev/null || true
        fi
        "$PYTHON" -I -m tfkeys check --format=github "${arguments[@]}"

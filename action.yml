name: tfkeys
description: Finds the for_each, count and other errors that a Terraform plan would hit, and annotates their lines.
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
  base:
    description: A git revision to take as deployed, such as a pull request's base. The job summary then lists what changes.
  fail-on:
    description: The lowest level that fails the step (error, warning, information or never).
    default: error
  allow-incomplete:
    description: Set to true to pass even if some code could not be analysed, such as a module that could not be fetched.
    default: "false"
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
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        ALLOW_INCOMPLETE: ${{ inputs.allow-incomplete }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        inputs=()
        if [[ -n "$ENGINE" ]]; then inputs+=("--engine=$ENGINE"); fi
        if [[ -n "$ENVIRONMENT" ]]; then inputs+=("--environment=$ENVIRONMENT"); fi
        if [[ -n "$BASE" ]]; then inputs+=("--base=$BASE"); fi
        paths=()
        while IFS= read -r path; do
          if [[ -n "$path" ]]; then paths+=("$path"); fi
        done <<< "$PATHS"

        # What cannot be fetched makes the check incomplete, and the check says so.
        "$PYTHON" -I -m tfkeys get "${inputs[@]}" -- "${paths[@]}" || true

        if [[ "$ALLOW_INCOMPLETE" == true || "$FAIL_ON" == never ]]; then inputs+=(--allow-incomplete); fi
        inputs+=(-- "${paths[@]}")
        check=("$PYTHON" -I -m tfkeys check "--fail-on=$FAIL_ON")
        if [[ -n "$BASELINE" ]]; then check+=("--baseline=$BASELINE"); fi

        if [[ -n "$SARIF_FILE" ]]; then
          # The run below has the same exit code, and it fails the step.
          "${check[@]}" --format=sarif "${inputs[@]}" > "$SARIF_FILE" 2> /dev/null || true
        fi
        status=0
        "${check[@]}" --format=github "${inputs[@]}" || status=$?

        if [[ -n "$BASE" ]]; then
          changes=0
          "$PYTHON" -I -m tfkeys diff --format=markdown "${inputs[@]}" >> "$GITHUB_STEP_SUMMARY" || changes=$?
          if ((changes == 1)); then
            echo "::warning title=tfkeys::This change destroys instances that a moved block would keep. See the job summary."
          elif ((changes == 2 || status == 0)); then
            status=$changes
          fi
        fi
        exit "$status"

name: Set up Skillquay
description: Puts `skillquay` on PATH, from a release archive where there is one and else from source.

inputs:
  repository:
    description: The OWNER/NAME of Skillquay's repository on GitHub. Left out, the source beside this action is built.
    default: ""
  version:
    description: The release to install.
    default: v0.2.0
  token:
    description: A token that can read that repository.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - shell: bash
      env:
        REPOSITORY: ${{ inputs.repository }}
        VERSION: ${{ inputs.version }}
        GH_TOKEN: ${{ inputs.token }}
      run: | # zizmor: ignore[github-env] The folder added to PATH is made here, and holds only the tool.
        home="$RUNNER_TEMP/skillquay"
        archive="skillquay-$RUNNER_OS-$RUNNER_ARCH.tar.gz"
        mkdir -p "$home/bin"
        cd "$home"
        build() {
          rustup toolchain install 1.95 --profile minimal
          cargo +1.95 install --locked --root "$home" --path "$1"
        }
        is_source() { grep -qsx 'name = "skillquay"' "$1/Cargo.toml"; }

        if [[ -n $REPOSITORY ]]; then
          if gh release download "$VERSION" --repo "$REPOSITORY" --pattern "$archive*"; then
            shasum -a 256 --check "$archive.sha256"
            tar -xzf "$archive" -C bin
          else
            echo "There is no $archive in that release, so it is built from source."
            gh repo clone "$REPOSITORY" source -- --depth 1 --branch "$VERSION"
            build source
          fi
        elif is_source "$GITHUB_ACTION_PATH"; then
          build "$GITHUB_ACTION_PATH"
        elif is_source "$GITHUB_WORKSPACE"; then
          build "$GITHUB_WORKSPACE"
        else
          echo "::error::Set the repository variable SKILLQUAY_REPOSITORY to the OWNER/NAME of Skillquay's repository."
          exit 2
        fi
        echo "$home/bin" >> "$GITHUB_PATH"

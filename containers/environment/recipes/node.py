"""npm, pnpm and Yarn. Packages are unpacked while fetching, and their scripts run offline."""

from __future__ import annotations

import json
import re
import shutil
from pathlib import Path

import yaml  # type: ignore[import-untyped]

from . import node_folders, workspace
from .job import (
    BUILD,
    CACHE,
    GENERATED,
    HOME,
    PROJECT_TOP,
    TOOLCHAINS,
    WORKSPACE,
    Failure,
    Job,
    Needs,
    Part,
    read,
    write,
)
from .programs import ONLINE_SCRIPTS, Outcome, run, say

# The settings of an .npmrc that say where packages come from, and those that say how they are laid out. The others
# name the host's own folders and programs.
REGISTRY_SETTING = re.compile(
    r"(?:@[^:]+:)?registry|//.*:(?:_authToken|_auth|_password|username)|(?:https?-|no-?)?proxy"
    r"|_authToken|_auth|always-auth|strict-ssl"
)
LAYOUT_SETTING = re.compile(
    r"(?:legacy|strict)-peer-dep\w+|auto-install-peers|force|install-(?:links|strategy)|node-linker|shamefully-hoist"
    r"|(?:public-)?hoist(?:-pattern\[])?|(?:link|prefer|inject)-workspace-packages|dedupe-[\w-]+|resolution-mode|before"
    r"|min(?:imum)?-release-age|exclude-links-from-lockfile|shared-workspace-lockfile|ignore-scripts|allow-git"
)
YARN_SETTINGS = (
    "npmRegistryServer",
    "npmRegistries",
    "npmScopes",
    "npmAuthToken",
    "npmAuthIdent",
    "npmAlwaysAuth",
    "httpProxy",
    "httpsProxy",
    "unsafeHttpWhitelist",
    "packageExtensions",
    "compressionLevel",
    "nmHoistingLimits",
    "catalog",
    "catalogs",
)
# How no-programs.cjs begins its refusal.
REFUSAL = "No program may run while packages are fetched"
FAILED_PACKAGE = re.compile(
    r"(?:error path \S*|^\S*)node_modules/((?:@[\w.-]+/)?\w[\w.-]*)(?: \w*install: Failed)?$", re.M
)


def npm_variables(npmrc: str) -> dict[str, str]:
    lines = [line.strip() for line in npmrc.splitlines()]
    keys = [line.partition("=")[0].strip() for line in lines]
    kept = [line for line, key in zip(lines, keys) if REGISTRY_SETTING.fullmatch(key) or LAYOUT_SETTING.fullmatch(key)]
    write(HOME / ".npmrc", "\n".join(kept) + "\n")
    return {
        "npm_config_prefix": str(HOME / "npm"),
        "npm_config_audit": "false",
        "npm_config_fund": "false",
        "npm_config_update_notifier": "false",
        "npm_config_fetch_retries": "1",
        "npm_config_fetch_retry_mintimeout": "1000",
    }


def write_yarn_settings(job: Job, part: Part, npmrc: str) -> None:
    """Yarn 2 and later reads no .npmrc, though that is where most users name their mirror."""
    mirrors = re.findall(r"(?m)^\s*registry\s*=\s*(\S+)", npmrc)
    settings = {"npmRegistryServer": mirrors[-1]} if mirrors else {}
    for name in ("yarnrc.yml", f"{part.folder}/.yarnrc.yml"):
        own = yaml.safe_load(job.settings.get(name, "")) or {}
        settings.update({key: own[key] for key in YARN_SETTINGS if key in own})
    write(HOME / ".yarnrc.yml", json.dumps(settings))


def copy_manifests(part: Part) -> list[Path]:
    """Without their scripts: npm runs a workspace's `prepare` in spite of --ignore-scripts."""
    copies = []
    for name in part.files:
        copies.append(GENERATED / name)
        copies[-1].parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(WORKSPACE / name, copies[-1])
        if copies[-1].name == "package.json":
            try:
                manifest = {**json.loads(read(copies[-1])), "scripts": {}, node_folders.ORIGIN: name}
                copies[-1].write_text(json.dumps(manifest))
            except (ValueError, TypeError):
                pass  # the installer says what is wrong with it, if it reads that file at all
    return copies


def fetch_command(part: Part) -> list[str]:
    if part.installer == "pnpm":
        frozen = "--frozen-lockfile" if part.has("pnpm-lock.yaml") else "--no-frozen-lockfile"
        return [
            "pnpm",
            "install",
            frozen,
            "--ignore-scripts",
            "--ignore-pnpmfile",
            "--reporter=append-only",
            f"--store-dir={CACHE}/pnpm",
            f"--config.cache-dir={CACHE}/pnpm-metadata",
        ]
    if part.installer == "yarn":
        frozen = "--frozen-lockfile" if part.has("yarn.lock") else "--no-lockfile"
        return ["yarn", "install", frozen, "--ignore-scripts", "--non-interactive", "--cache-folder", f"{CACHE}/yarn"]
    if part.installer == "yarn-berry":
        return ["yarn", "install", "--immutable" if part.has("yarn.lock") else "--no-immutable", "--mode=skip-build"]
    locked = part.has("package-lock.json") or part.has("npm-shrinkwrap.json")
    return ["npm", *(["ci"] if locked else ["install", "--no-package-lock"]), "--ignore-scripts", "--include=dev"]


def fetch(job: Job, part: Part) -> None:
    root = GENERATED / part.folder
    npmrc = "\n".join(job.settings.get(name, "") for name in ("npmrc", f"{part.folder}/.npmrc"))
    variables = {
        **npm_variables(npmrc),
        "npm_config_cache": f"{CACHE}/npm",
        "YARN_IGNORE_PATH": "1",
        "YARN_NODE_LINKER": "node-modules",
        "YARN_GLOBAL_FOLDER": f"{CACHE}/berry",
        "YARN_ENABLE_GLOBAL_CACHE": "1",
        "YARN_ENABLE_TELEMETRY": "0",
        "YARN_ENABLE_HARDENED_MODE": "0",
    }
    if not job.online_scripts:
        variables["NODE_OPTIONS"] = f"--require {BUILD}/recipes/no-programs.cjs"
    write_yarn_settings(job, part, npmrc)
    manifests = copy_manifests(part)
    outcome = run(*fetch_command(part), folder=root, variables=variables)
    if REFUSAL in outcome.output and not outcome.ok:
        raise Failure("A package from git has to be built while it is fetched.", ONLINE_SCRIPTS, outcome.output)
    outcome.require(f"{part.installer} could not fetch the packages of {Path(part.folder, 'package.json')}.")
    for file in manifests:
        file.unlink()
    forget_addresses(root / "node_modules")


def forget_addresses(modules: Path) -> None:
    """These records name the registries, and an address may hold a token."""
    for name in (".package-lock.json", ".yarn-integrity"):
        (modules / name).unlink(missing_ok=True)
    if state := yaml.safe_load(read(modules / ".modules.yaml")):
        write(
            modules / ".modules.yaml", json.dumps({key: value for key, value in state.items() if key != "registries"})
        )


def install(job: Job, part: Part) -> None:
    root = GENERATED / part.folder
    npmrc = job.settings.get(f"{part.folder}/.npmrc", "")
    variables = {**npm_variables(npmrc), "npm_config_nodedir": str(TOOLCHAINS / "node")}
    # From version 11, pnpm would ask the registry about the lock file again. The fetch has done that.
    variables.update(pnpm_config_trust_lockfile="true", pnpm_config_fetch_retries="0")
    if job.online_scripts:
        variables["npm_config_offline"] = "false"
    with workspace.source_beside_generated():
        node_folders.link_copies(part)
        if re.search(r"(?m)^\s*ignore-scripts\s*=\s*true", npmrc):
            say("No install scripts are run, as the project's .npmrc asks")
        elif part.installer == "pnpm":
            require_scripts(
                run(
                    "pnpm",
                    "rebuild",
                    "--recursive",
                    "--pending",
                    "--reporter=append-only",
                    f"--store-dir={CACHE}/pnpm",
                    "--config.side-effects-cache=false",
                    "--config.include-workspace-root=true",
                    folder=root,
                    variables=variables,
                )
            )
        else:
            require_scripts(run("npm", "rebuild", "--foreground-scripts", folder=root, variables=variables))
            run_prepare_script(root, variables)
    redirect_writes(root / "node_modules")


def redirect_writes(modules: Path) -> None:
    """Packages are read-only in a sandbox. These are the places that tools find from their own files, and write to."""
    if not modules.is_dir():
        return
    shutil.rmtree(modules / ".cache", ignore_errors=True)
    (modules / ".cache").symlink_to(PROJECT_TOP / modules.relative_to(GENERATED) / ".cache")
    for pattern in ("vitest/dist", ".pnpm/vitest@*/node_modules/vitest/dist"):
        for folder in modules.glob(pattern):
            (folder / "tsconfig.tmp.tsbuildinfo").unlink(missing_ok=True)
            (folder / "tsconfig.tmp.tsbuildinfo").symlink_to("/tmp/vitest.tsbuildinfo")


def require_scripts(outcome: Outcome) -> None:
    # Most native packages bring a binary, so only their scripts can tell. npm passes over an optional one that fails.
    if "gyp ERR!" in outcome.output and not shutil.which("cc"):
        raise Needs({"compiler": True})
    names = FAILED_PACKAGE.findall(outcome.output)
    outcome.require_built(f"The install script of {names[-1] if names else 'a package'} failed.")


def run_prepare_script(root: Path, variables: dict[str, str]) -> None:
    """`npm install` ends with it, and `npm rebuild` does not. It is mostly for git's hooks, so it may fail."""
    if "prepare" in json.loads(read(root / "package.json")).get("scripts", {}):
        if not run("npm", "run", "prepare", folder=root, variables=variables).ok:
            say("The project's own prepare script failed, and is passed over. --verbose shows its output")

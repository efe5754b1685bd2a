"""Maven. Its plug-ins decide what to fetch only as they run, so the build is run, on a project with no source."""

from __future__ import annotations

import hashlib
import os
import re
import ssl
import struct
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree

from .job import BUILD, CACHE, CERTIFICATES, HOME, PROJECT, TOOLCHAINS, WORKSPACE, Failure, Job, Part, write
from .programs import Outcome, advice_on_fetching, run

REPOSITORY = PROJECT / "maven"
UNRESOLVED = re.compile(
    r"(?m)^\[(?:ERROR|FATAL)].*(?:Could not (?:resolve|transfer|find artifact)|could not be resolved"
    r"|Non-\w+ (?:\w+ )?POM|Checksum validation failed|could not read \d+ project)"
)
STORE_PASSWORD = "changeit"


def write_trust_store() -> Path:
    """Java reads no PEM file, and keytool takes a second for each certificate. This is its JKS format."""
    blocks = re.findall(r"(?s)-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", CERTIFICATES.read_text())
    certificates = {ssl.PEM_cert_to_DER_cert(block) for block in blocks}
    store = struct.pack(">III", 0xFEEDFEED, 2, len(certificates))
    for number, der in enumerate(certificates):
        store += struct.pack(">IH6sqH5sI", 2, 6, b"%06d" % number, 0, 5, b"X.509", len(der)) + der
    check = hashlib.sha1(STORE_PASSWORD.encode("utf-16-be") + b"Mighty Aphrodite" + store).digest()
    (BUILD / "trust.jks").write_bytes(store + check)
    return BUILD / "trust.jks"


def write_global_settings() -> Path:
    """Maven's own, with the proxies that other programs take from variables."""
    settings = ElementTree.parse(next((TOOLCHAINS / "jdk").glob("**/conf/settings.xml")))
    proxies = settings.find("{*}proxies")
    assert proxies is not None
    namespace = proxies.tag.removesuffix("proxies")
    direct = os.environ.get("no_proxy", os.environ.get("NO_PROXY", ""))
    for protocol in ("http", "https"):
        if address := os.environ.get(f"{protocol}_proxy", os.environ.get(f"{protocol.upper()}_PROXY")):
            url = urlsplit(address if "://" in address else f"http://{address}")
            fields = {
                "id": protocol,
                "protocol": protocol,
                "host": url.hostname,
                "port": str(url.port or 80),
                "username": unquote(url.username or ""),
                "password": unquote(url.password or ""),
                "nonProxyHosts": "|".join("*" + host.strip() for host in direct.split(",") if host.strip()),
            }
            proxy = ElementTree.SubElement(proxies, namespace + "proxy")
            for name, value in fields.items():
                if value:
                    ElementTree.SubElement(proxy, namespace + name).text = value
    ElementTree.register_namespace("", namespace.strip("{}"))
    settings.write(BUILD / "settings.xml")
    return BUILD / "settings.xml"


def add_probes(part: Part) -> None:
    """The compiler and Surefire fetch their processors and providers only if there is something to compile and run."""
    for module in ((WORKSPACE / name).parent for name in part.files if name.endswith("pom.xml")):
        write(module / "src/main/java/Probe.java", "public class Probe {}\n")
        write(module / "src/test/java/ProbeTest.java", "public class ProbeTest {}\n")


def fetch(job: Job, part: Part) -> None:
    job.write_setting("settings.xml", HOME / ".m2/settings.xml")
    job.write_setting("settings-security.xml", HOME / ".m2/settings-security.xml")
    add_probes(part)
    options = (
        f"-Duser.home={HOME} -Djavax.net.ssl.trustStore={write_trust_store()} -Djavax.net.ssl.trustStoreType=JKS"
        f" -Djavax.net.ssl.trustStorePassword={STORE_PASSWORD} -XX:TieredStopAtLevel=1"
    )
    variables = {"JAVA_HOME": job.environment["JAVA_HOME"], "MAVEN_OPTS": options}

    def maven(*goals: str) -> Outcome:
        outcome = run(
            "mvn",
            "--batch-mode",
            "--fail-never",
            "--strict-checksums",
            "--update-snapshots",
            "--global-settings",
            write_global_settings(),
            f"-Dmaven.repo.local={CACHE}",
            "-Dtest=ProbeTest",
            "-DfailIfNoTests=false",
            "-Dsurefire.failIfNoSpecifiedTests=false",
            "-Dgpg.skip",
            *goals,
            folder=part.root,
            variables=variables,
        )
        return Outcome(outcome.ok and "\n[ERROR]" not in outcome.output, outcome.output)

    outcome = maven("clean", "verify")
    if not outcome.ok and not UNRESOLVED.search(outcome.output):
        # A plug-in has missed the source. These goals need none.
        maven("dependency:go-offline", "-DexcludeReactor")
        outcome = maven("resources:resources", "compiler:compile", "compiler:testCompile", "surefire:test")
    if UNRESOLVED.search(outcome.output):
        errors = "\n".join(line for line in outcome.output.splitlines() if line.startswith(("[ERROR] ", "[FATAL]")))
        raise Failure(
            f"Maven could not fetch what {Path(part.folder, 'pom.xml')} names.", advice_on_fetching(errors), errors
        )
    REPOSITORY.mkdir(exist_ok=True)
    run("cp", "--recursive", f"{CACHE}/.", REPOSITORY).require("Maven's downloads could not be copied.")
    # These tie each file to the mirror that it came from, which a sandbox's Maven does not know.
    run(
        "find",
        REPOSITORY,
        "(",
        "-name",
        "_remote.repositories",
        "-o",
        "-name",
        "*.lastUpdated",
        "-o",
        "-name",
        "resolver-status.properties",
        ")",
        "-delete",
    )
    for listing in REPOSITORY.glob("**/maven-metadata-*.xml"):
        listing.rename(listing.with_name("maven-metadata-local.xml"))

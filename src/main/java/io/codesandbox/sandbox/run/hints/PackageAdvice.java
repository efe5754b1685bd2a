package io.codesandbox.sandbox.run.hints;

import io.codesandbox.model.BuiltInImage;
import io.codesandbox.model.PreparedImage;
import io.codesandbox.model.SandboxProfile;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What to say about a module or a program that the sandbox lacks. Each name has passed a pattern of plain characters. */
final class PackageAdvice {
    static final String OFFLINE = "The sandbox is offline, so packages cannot be installed.";

    /** Python modules whose conda-forge package has another name. */
    private static final Map<String, String> PYTHON_PACKAGES = pairs("""
        attr=attrs Bio=biopython bs4=beautifulsoup4 Crypto=pycryptodome cv2=opencv dateutil=python-dateutil
        distutils=setuptools docx=python-docx dotenv=python-dotenv fitz=pymupdf fpdf=fpdf2 git=gitpython
        graphviz=python-graphviz imblearn=imbalanced-learn jose=python-jose jwt=pyjwt kaleido=python-kaleido
        magic=python-magic MySQLdb=mysqlclient odf=odfpy OpenSSL=pyopenssl ortools=ortools-python osgeo=gdal PIL=pillow
        pkg_resources=setuptools pptx=python-pptx pytest_asyncio=pytest-asyncio pywt=pywavelets rest_framework=djangorestframework
        sentence_transformers=sentence-transformers serial=pyserial shapefile=pyshp skimage=scikit-image sklearn=scikit-learn
        slugify=python-slugify tables=pytables torch=pytorch umap=umap-learn yaml=pyyaml z3=z3-solver zmq=pyzmq""");

    private static final Map<String, String> PROGRAM_PACKAGES = pairs("""
        c++=cxx-compiler cargo=rust cc=c-compiler convert=imagemagick dot=graphviz g++=cxx-compiler gcc=c-compiler
        gfortran=fortran-compiler java=openjdk javac=openjdk magick=imagemagick mvn=maven pdftotext=poppler psql=postgresql
        R=r-base Rscript=r-base rustc=rust""");

    private static final Set<String> NPM_PROGRAMS =
            Set.of("eslint", "jest", "mocha", "prettier", "ts-node", "tsx", "vite", "vitest");

    /** Having these would not help. */
    private static final Set<String> ONLINE_PROGRAMS =
            Set.of("apk", "apt", "apt-get", "brew", "conda", "mamba", "micromamba", "sudo", "yum");

    private static final Set<String> REMOVED_MODULES =
            Set.of("asynchat", "asyncore", "audioop", "cgi", "imghdr", "imp", "pipes", "telnetlib");

    private PackageAdvice() {}

    static String forPythonModule(SandboxProfile profile, String module) {
        if (REMOVED_MODULES.contains(module)) {
            return "The module " + module + " is no longer part of Python.";
        }
        if (module.equals("IPython")) {
            return "This sandbox has no IPython, but display() works without an import. " + OFFLINE;
        }
        String name = PYTHON_PACKAGES.getOrDefault(module, module.toLowerCase(Locale.ROOT));
        return offline(profile, module.equals("google") || module.startsWith("_") ? "NAME" : name);
    }

    static String forNpmPackage(SandboxProfile profile, String name) {
        return offline(profile, "--npm " + name);
    }

    static String forProgram(SandboxProfile profile, String program) {
        if (ONLINE_PROGRAMS.contains(program)) {
            return offline(profile, "NAME");
        }
        String name =
                NPM_PROGRAMS.contains(program) ? "--npm " + program : PROGRAM_PACKAGES.getOrDefault(program, program);
        return "No " + program + " is on PATH. " + offline(profile, name);
    }

    /** {@code arguments}: those of {@code packages add}. The toolbox's long list is in the tool descriptions already. */
    static String offline(SandboxProfile profile, String arguments) {
        if (profile.image() instanceof PreparedImage) {
            return OFFLINE
                    + " This one has only what the project declares, as CI would. Add what is missing to the project's manifest, export that,"
                    + " and ask the user to run `code-sandbox-mcp prepare`. If node_modules was deleted, run "
                    + PreparedImage.ATTACH
                    + ". For the toolbox's libraries, call create_sandbox.";
        }
        // What is missing may be the project itself, so no package is named.
        if (profile.holdsProject()) {
            return OFFLINE
                    + " Ask the user to run `code-sandbox-mcp prepare` in the project's folder. It installs the project and"
                    + " what that declares, and this sandbox then has them. For anything else there is `code-sandbox-mcp packages add`.";
        }
        return profile.image().equals(BuiltInImage.TOOLBOX)
                ? OFFLINE + " If it is a package that you need, ask the user to run `code-sandbox-mcp packages add "
                        + arguments + "`, and then use a new sandbox."
                : OFFLINE + " It has: " + profile.description();
    }

    private static Map<String, String> pairs(String text) {
        return Pattern.compile("(\\S+)=(\\S+)")
                .matcher(text)
                .results()
                .collect(Collectors.toUnmodifiableMap(pair -> pair.group(1), pair -> pair.group(2)));
    }
}

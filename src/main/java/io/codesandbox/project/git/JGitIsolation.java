package io.codesandbox.project.git;

import io.codesandbox.config.UserFolders;
import io.codesandbox.support.Sizes;
import java.io.File;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.eclipse.jgit.lib.Config;
import org.eclipse.jgit.storage.file.FileBasedConfig;
import org.eclipse.jgit.util.FS;
import org.eclipse.jgit.util.SystemReader;
import org.jspecify.annotations.Nullable;

/**
 * Keeps JGit to reading. Left alone, it runs the host's git to find the system's config, looks up the host's name, and
 * measures a file system's clock by writing files into the repository, which it then notes in the user's config folder.
 */
final class JGitIsolation {
    /** For every repository and config that is opened. */
    static final FS FILES = new InertFiles();

    private static final long MAX_FILE_BYTES = 128L * Sizes.MIB;

    static {
        SystemReader.setInstance(new NoSettings());
    }

    private JGitIsolation() {}

    /** Has no config of its own, but for an answer to the question that would start the measuring. */
    private static final class NoSettings extends SystemReader.Delegate {
        NoSettings() {
            super(SystemReader.getInstance());
        }

        @Override
        public String getHostname() {
            return "localhost";
        }

        @Override
        public FileBasedConfig openUserConfig(Config parent, FS fs) {
            return new FixedConfig();
        }

        @Override
        public FileBasedConfig openSystemConfig(Config parent, FS fs) {
            return new FixedConfig();
        }

        @Override
        public FileBasedConfig openJGitConfig(Config parent, FS fs) {
            return new FixedConfig();
        }
    }

    private static final class FixedConfig extends FileBasedConfig {
        FixedConfig() {
            super(null, null, FILES);
        }

        @Override
        public void load() {}

        @Override
        public void save() {}

        @Override
        public boolean isOutdated() {
            return false;
        }

        /** Two seconds is the coarsest clock of any file system. */
        @Override
        public long getTimeUnit(String section, String subsection, String name, long otherwise, TimeUnit unit) {
            return section.equals("filesystem") ? unit.convert(Duration.ofSeconds(2)) : otherwise;
        }
    }

    /** Finds no git and starts no hook or filter. */
    private static final class InertFiles extends FS {
        InertFiles() {
            setUserHome(UserFolders.current().home().toFile());
        }

        /** A config can include any path. One such as /dev/stdin would take the client's requests, so it is absent. */
        @Override
        public File resolve(File folder, String name) {
            File file = super.resolve(folder, name);
            boolean ordinary =
                    !file.exists() || file.isDirectory() || (file.isFile() && file.length() <= MAX_FILE_BYTES);
            return ordinary ? file : new File(file, "absent");
        }

        @Override
        public ProcessBuilder runInShell(String command, String[] arguments) {
            throw new UnsupportedOperationException("nothing that a repository names is run");
        }

        @Override
        protected @Nullable File discoverGitExe() {
            return null;
        }

        @Override
        public FS newInstance() {
            return this;
        }

        @Override
        public boolean supportsExecute() {
            return false;
        }

        @Override
        public boolean isCaseSensitive() {
            return true;
        }

        @Override
        public boolean canExecute(File file) {
            return false;
        }

        @Override
        public boolean setExecute(File file, boolean executable) {
            return false;
        }

        @Override
        public boolean retryFailedLockFileCommit() {
            return false;
        }
    }
}

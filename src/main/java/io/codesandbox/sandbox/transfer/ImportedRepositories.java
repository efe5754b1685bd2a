package io.codesandbox.sandbox.transfer;

import static java.util.Objects.requireNonNull;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.WorkspacePath;
import io.codesandbox.project.ProjectView;
import io.codesandbox.project.Visibility;
import io.codesandbox.project.git.HostRepository;
import io.codesandbox.project.git.SandboxRepository;
import io.codesandbox.project.git.UnreadableRepositoryException;
import io.codesandbox.supervisor.WorkspaceFiles.Upload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Makes a repository for each .git that an import has met. They stay open until their files are sent. */
final class ImportedRepositories implements AutoCloseable {
    /** A history of more objects needs more heap than a usual import reserves. */
    private static final int USUAL_OBJECTS = 50_000;

    private final ProjectView project;
    private final ImportSelection selected;
    private final TransferReport report;
    private final CallContext call;
    /** By work tree. */
    private final Map<String, SandboxRepository> made = new HashMap<>();

    ImportedRepositories(ProjectView project, ImportSelection selected, TransferReport report, CallContext call) {
        this.project = project;
        this.selected = selected;
        this.report = report;
        this.call = call;
    }

    List<Upload> uploads(long capacity) {
        List<Upload> uploads = new ArrayList<>();
        // A submodule comes before the repository that names its commit.
        List<WorkspacePath> deepestFirst = selected.gitFolders().stream()
                .sorted(Comparator.comparingInt(path -> -path.components().size()))
                .toList();
        for (WorkspacePath dotGit : deepestFirst) {
            try {
                SandboxRepository repository =
                        make(dotGit, (capacity - selected.totals().bytes()) / deepestFirst.size());
                uploads.addAll(GitUploads.of(dotGit, repository.files()));
                report.note(dotGit.below("config"), Visibility.SECRET);
                repository.differences().forEach(difference -> report.note(dotGit.value(), difference));
            } catch (UnreadableRepositoryException e) {
                report.note(dotGit.value(), e.getMessage());
            }
        }
        return uploads;
    }

    private SandboxRepository make(WorkspacePath dotGit, long room) throws UnreadableRepositoryException {
        String prefix = dotGit.value().substring(0, dotGit.value().lastIndexOf('/') + 1);
        HostRepository host = project.repositories()
                .at(requireNonNull(project.folder().resolve(dotGit).getParent()));
        if (host.objectCount() > USUAL_OBJECTS) {
            selected.totals().grow();
        }
        SandboxRepository.View view = new SandboxRepository.View() {
            @Override
            public boolean isWithheld(String file) {
                return project.visibility().isWithheldFromGit(prefix + file);
            }

            @Override
            public boolean isCopied(String path) {
                return selected.has(prefix + path) || submodule(path).isPresent();
            }

            @Override
            public Optional<SandboxRepository> submodule(String path) {
                return Optional.ofNullable(made.get(prefix + path + "/"));
            }
        };
        SandboxRepository repository =
                SandboxRepository.of(host, view, project.folder().root(), room, call);
        made.put(prefix, repository);
        return repository;
    }

    @Override
    public void close() {
        made.values().forEach(SandboxRepository::close);
    }
}

package io.codesandbox.cli;

import io.codesandbox.operator.Invoker;
import java.io.IOException;

/** A command whose options picocli has filled in. */
interface Subcommand {
    /** Returns the exit code. An IOException or a SandboxException is reported as the command's failure. */
    int run(Invoker invoker) throws IOException, InterruptedException;
}

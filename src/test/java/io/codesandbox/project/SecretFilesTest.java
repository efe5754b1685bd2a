package io.codesandbox.project;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretFilesTest {
    @ParameterizedTest
    @CsvSource({
        ".npmrc, app/.NPMRC, true",
        ".npmrc, app/.npmrc.bak, true",
        ".npmrc, app/.npmrc.md, false",
        "*.key, app/server.key~, true",
        "*.key, app/server.key.bak.2, true",
        "*.key, app/server.key.2026-01-31, true",
        "*.key, app/.server.key.swp, true",
        "*.key, app/#server.key#, true",
        "token.json, app/token (1).json, true",
        "token.json, app/token - Copy.json, true",
        "token.json, app/token.old.json, true",
        "token.json, app/token copy.json, true",
        "token.json, app/token(2).json, true",
        "token.json, app/token 2.json, true",
        "token.json, app/token_backup.json, true",
        "token.json, app/token.json.~3~, true",
        "token.json, app/token.json-previous2, true",
        "token.json, app/token.json.swo, true",
        "token.json, app/token.json.oldest, false",
        "token.json, app/tokens.json, false",
        ".git/config, app/.git/config, true",
        ".git/config, app/src/config, false",
        ".git\\config, app/.git/config, true",
        ".git/modules/**/config, app/.git/modules/a/b/config, true",
        "Keys/, app/keys, true",
        "keys/., app/keys, true",
        "keys/**, app/keys/a, true",
        "keys/**, app/other/a, false",
        "*.pem, app/A.PEM, true",
        "id_rsa*, app/id_rsa.pub, true",
        "key?, app/key1, true",
        "key[0-9], app/key1, true",
        "key[0-9], app/keys, false",
        "key[._]x, app/key_x, true",
        "key[._]x, app/key.x, true",
        "key?x, app/key.x, true",
        "*key, app/server.key, true",
        "a.*, app/a.b.c, true",
        "*.tfvars.json, app/prod.tfvars.json, true",
        "*.tfvars.json, app/prod.json, false",
        "key, app/server.key, false",
        "*.key, app/key, false",
    })
    void aPatternFindsTheSameEntriesInAWalkAndByName(String pattern, String path, boolean secret) {
        SecretFiles list = new SecretFiles(List.of("unrelated", "*.unrelated", pattern));
        assertThat(list.names("/" + path)).isEqualTo(secret);
        assertThat(list.covers(Path.of(path))).isEqualTo(secret);
    }
}

package io.codesandbox.mcp.binding;

import io.codesandbox.model.CallContext;
import io.codesandbox.model.Consent;

/** How a call reaches the user: through the client's elicitation, which each protocol does in its own way. */
public interface UserChannel {
    UserChannel NONE = new UserChannel() {
        @Override
        public Consent consent() {
            return Consent.CANNOT_ASK;
        }

        @Override
        public Consent ask(Consent.Question question, CallContext call) {
            return Consent.CANNOT_ASK;
        }
    };

    /** Ends a call whose client is to ask the user and then call again. */
    final class AskedByReply extends RuntimeException {
        private final transient Consent.Question question;

        public AskedByReply(Consent.Question question) {
            super(null, null, false, false);
            this.question = question;
        }

        public Consent.Question question() {
            return question;
        }
    }

    /** As the call arrived. */
    Consent consent();

    /** Waits for the answer, or throws {@link AskedByReply}. */
    Consent ask(Consent.Question question, CallContext call);
}

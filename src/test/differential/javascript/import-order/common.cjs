exports.named = 4;

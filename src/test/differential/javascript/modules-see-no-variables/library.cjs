exports.look = () => [typeof window, typeof document, fetch.length, new Event("a").type];
exports.later = (callback) => callback(clearTimeout(setTimeout(() => {}, 1)));
exports.forgotToRequire = () => path.join("a", "b");

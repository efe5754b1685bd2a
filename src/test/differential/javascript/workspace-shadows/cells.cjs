module.exports = "the workspace's cells.cjs";

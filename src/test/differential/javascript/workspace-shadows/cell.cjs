module.exports = "the workspace's cell.cjs";

module.exports = "the workspace's shop.js";

process.on("uncaughtException", (error, origin) => console.log("caught", error.message, origin));
process.on("unhandledRejection", (reason) => {
  console.log("rejected", reason);
  setTimeout(() => {
    process.exitCode = 3;
    throw new Error("in a timer");
  });
});
Promise.reject("a reason");
throw new Error("at the top");

console.log("reexported");

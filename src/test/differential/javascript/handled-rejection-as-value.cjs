const failing = Promise.reject(new Error("handled"));
failing.catch((error) => console.log(error.message));
failing;

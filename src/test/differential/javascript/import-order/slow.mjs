console.log("slow starts");
await new Promise((done) => setTimeout(done, 20));
console.log("slow ends");

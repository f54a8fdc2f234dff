contract: users
module: users.ts

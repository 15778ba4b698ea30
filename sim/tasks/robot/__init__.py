"""Any robot that MuJoCo can describe: Gymnasium's standard ones, a user's file, or one from the builder."""

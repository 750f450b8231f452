"""Rules for loads and stores at plain, masked and computed addresses."""

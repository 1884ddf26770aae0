//! `kashi scrape`, against loopback imitations of each site. Nothing here contacts a real one.

mod faults;
mod kills;
mod lists;
mod manners;
mod mock;
mod providers;
mod recipes;
mod refresh;
mod site;
mod world;

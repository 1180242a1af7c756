// Deployed topologies name this path.
import '../../jobs/plates/storm/bolts.js';

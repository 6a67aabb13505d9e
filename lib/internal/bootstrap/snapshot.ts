// What the snapshot holds beyond start-up's own needs: the modules that nearly every server loads.
// Each costs a little at every start, and saves several times that where it is used.

import '../../node/http.ts';
import '../../node/net.ts';
import '../child/channel.ts';

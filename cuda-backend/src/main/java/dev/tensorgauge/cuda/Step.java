package dev.tensorgauge.cuda;

import dev.tensorgauge.engine.graph.Node;
import java.util.List;

/** A launch, and the nodes whose time it is. They have one role, so that joining them leaves time by role true. */
record Step(List<Node> nodes, Launch launch) {}

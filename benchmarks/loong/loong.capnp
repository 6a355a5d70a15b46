# A schema that is compatible with Loong's replays, for reading and writing them with pycapnp.
@0xd3b1a7c45e6f8091;

struct Point { x @0 :Int32; y @1 :Int32; }
struct Standing { dragons @0 :Int32; longest @1 :Int32; totalLength @2 :Int32; queenLength @3 :Int32; }
struct Usage { points @0 :UInt64; overBudget @1 :Bool; }
struct Action { union { move @0 :List(UInt16); split @1 :Int32; suicide @2 :Void; } }
struct Drawing { shape @0 :UInt16; start @1 :Point; end @2 :Point; red @3 :UInt8; green @4 :UInt8; blue @5 :UInt8; }

struct Result {
  finished @0 :Bool;
  endReason @1 :UInt16;
  union { noWinner @2 :Void; winner @3 :UInt16; }
  a @4 :Standing;
  b @5 :Standing;
}

struct RoundStart { round @0 :Int32; }
struct TurnStart { dragon @0 :Int32; }
struct Countdown { point @0 :Point; countdown @1 :Int32; }
struct TileChange { point @0 :Point; hasPearl @1 :Bool; }
struct Acted { dragon @0 :Int32; action @1 :Action; usage @2 :Usage; timedOut @3 :Bool; }
struct Said { dragon @0 :Int32; text @1 :Text; }
struct Drawn { dragon @0 :Int32; drawing @1 :Drawing; }
struct Moved { dragon @0 :Int32; facing @1 :UInt16; head @2 :Point; tail @3 :Point; }
struct Death { dragon @0 :Int32; reason @1 :UInt16; }

struct Split {
  parent @0 :Int32;
  child @1 :Int32;
  team @2 :UInt16;
  facing @3 :UInt16;
  parentBody @4 :List(Point);
  childBody @5 :List(Point);
}

struct Sonar {
  sender @0 :Int32;
  direction @1 :UInt16;
  oldValue @2 :UInt32;
  origin @3 :Point;
  end @4 :Point;
  union { noHit @5 :Void; hit @6 :Int32; }
  value @7 :UInt64;
  hitKind @8 :UInt16;
}

struct Event {
  union {
    roundStart @0 :RoundStart;
    turnStart @1 :TurnStart;
    countdown @2 :Countdown;
    tileChange @3 :TileChange;
    action @4 :Acted;
    engineLog @5 :Said;
    botLog @6 :Said;
    indicator @7 :Said;
    drawing @8 :Drawn;
    moved @9 :Moved;
    split @10 :Split;
    death @11 :Death;
    sonar @12 :Sonar;
  }
}

struct Replay {
  mapText @0 :Text;
  botA @1 :Text;
  botB @2 :Text;
  events @3 :List(Event);
  result @4 :Result;
  version @5 :UInt32;
  seed :union { absent @6 :Void; value @7 :UInt64; }
}

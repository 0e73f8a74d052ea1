# ROS 2's sensor_msgs/JointState, in little-endian CDR.
records:
  Serialized:
    doc: A message as a bag or a serialized subscription gives it. Alignment counts from the start of its body.
    fields:
      representation: { repr: u16_be, expect: 1 }
      options: u16_be
      body: bytes[]

  Text:
    doc: Its size counts the NUL.
    packing: c
    align_from: outer
    fields:
      size: u32
      text: { repr: cstring, byte_length: size }

  Numbers:
    doc: An empty sequence has no padding before its elements.
    packing: c
    align_from: outer
    fields:
      count: u32
      values: { repr: "f64[count]", if: count != 0 }

  Time:
    packing: c
    fields: { sec: i32, nanosec: u32 }

  JointState:
    packing: c
    align_from: outer
    fields:
      stamp: Time
      frameId: Text
      name: { repr: Text, len_prefix: u32 }
      position: Numbers
      velocity: Numbers
      effort: Numbers

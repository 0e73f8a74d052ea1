# The ring that camera.c writes, and the frames in it.
records:
  Frame:
    packing: c
    fields:
      number: u32
      rgb: bytes[921600]
      depth: f32[480][640]

ring_layouts:
  CameraRing:
    header:
      magic: { repr: u32, at: 0, expect: 0x4D414343 }
    cursors:
      published: { at: 64, repr: atomic_u64, unit: slots }
      consumed: { at: 128, repr: atomic_u64, unit: slots }
    data_at: 192
    slot_count: 8
    slot_size: 2150404
    framing: { kind: slots }

topics:
  Frames:
    payload: Frame
    where: [intra_machine, zero_copy]
    shm_ring: { name: /camera, layout: CameraRing, on_overflow: block }

name: [Desk Lamp]

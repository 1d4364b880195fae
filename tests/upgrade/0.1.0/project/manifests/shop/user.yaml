domain: user
capabilities:
  user.account.list:
    description: List the user accounts.
    endpoint: GET /api/usuarios
    input:
      active: { type: boolean, default: true, wire: activo }
  user.account.create:
    description: Add a user account.
    endpoint: POST /api/usuarios
    input:
      name: { type: string, required: true, wire: nombre }
